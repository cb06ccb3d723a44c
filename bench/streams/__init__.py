"""The parts of the benchmark that read from Kafka."""
