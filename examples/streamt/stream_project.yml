apiVersion: streamt.dev/v1alpha1

project:
  name: bike-share
  version: 1.4.0
  description: Rides and docks of a city's bike scheme

tests:
  - name: rides_have_a_bike
    model: finished_rides
    type: schema
    assertions:
      - not_null: { columns: [bike_id] }
