"""The Claude extractor. Importing this package loads no SDK."""
