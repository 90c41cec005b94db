from . import READ, Rule

RULES = {
    "GET ~/clocks": Rule(READ, fields=True),
    **{
        f"GET ~/{path}": Rule(READ)
        for path in ("timeline", "neighbourhood/{name}", "facts/{id}/trail", "failures")
    },
}
WALKED_ELSEWHERE = {"POST ~/episodes/chat", "GET /", "ANY /console/{path}"}
