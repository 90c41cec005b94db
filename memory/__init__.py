"""What users ask for. Holds `Memory`."""
