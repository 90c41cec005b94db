"""The log for operators: showing, checking, replaying and copying it."""
