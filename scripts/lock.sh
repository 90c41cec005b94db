#!/bin/sh
# Rewrites the lock files from pyproject.toml. Needs uv. Add --upgrade to move to newer versions.
set -eu
cd "$(dirname "$0")/.."
compile="uv pip compile pyproject.toml --quiet --universal --python-version 3.11
    --generate-hashes --no-header --no-annotate"
$compile --group dev --all-extras --output-file requirements/dev.txt "$@"
compile="$compile --group build --constraint requirements/dev.txt"
$compile --output-file requirements/run.txt "$@"
extras=$(printf ' --extra %s' audio claude connectors cypher documents kafka neo4j ocr openai)
$compile $extras --output-file requirements/server.txt "$@"
