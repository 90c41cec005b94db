from . import READ, WRITE, Rule

RULES = {
    "POST ~/documents": Rule(WRITE, {"content": "", "id": "empty"}),
    "POST ~/documents/batch": Rule(WRITE, {"documents": []}),
    "PATCH ~/documents/{id}": Rule(WRITE, {}),
    "DELETE ~/documents/{id}": Rule(WRITE),
    "GET ~/documents": Rule(READ),
    "GET ~/documents/{id}": Rule(READ),
    "GET ~/document-versions/{id}": Rule(READ),
}
# It takes a form, so test_document_commands_and_routes.py has it.
WALKED_ELSEWHERE = {"POST ~/documents/upload"}
