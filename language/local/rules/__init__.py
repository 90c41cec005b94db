"""Clauses to findings: which slot gets which value. The first rule that knows a clause decides."""
