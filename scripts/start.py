"""Installs Hitherto into `.venv` and starts the service. Arguments go to `hitherto serve`."""

import sys

import environment

environment.prepare("run")
environment.become("-m", "hitherto", "serve", *sys.argv[1:])
