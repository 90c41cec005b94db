"""Work for a language model: prompts, the checks on its answers, and the transport to Claude.

Importing this package loads no SDK.
"""
