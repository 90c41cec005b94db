"""Work for a language model: prompts, the checks on its answers, and a transport for each API.

Only the two transports load an SDK, and only when a model is opened.
"""
