"""The log on Kafka. Importing this package loads no client."""
