"""Events to graph changes: routing, the timeline kernel, catch-up and replay."""
