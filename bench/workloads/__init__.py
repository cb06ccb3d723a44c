"""What the engines are given to land."""

from bench.workloads.flat import FLAT
from bench.workloads.nested import NESTED
from bench.workloads.orders import ORDERS, ORDERS_AVRO
from bench.workloads.real import EARTHQUAKES, FLIGHTS, MOVIES
from bench.workloads.upserts import UPSERTS

ALL = (ORDERS, ORDERS_AVRO, FLAT, NESTED, UPSERTS, FLIGHTS, MOVIES, EARTHQUAKES)
