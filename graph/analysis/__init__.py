"""The graph as analysts see it: its model, queries and their answers, exports, and its digest."""
