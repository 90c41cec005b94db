"""Installs Hitherto and its test tools into `.venv` and runs the tests. Arguments go to pytest."""

import os
import sys

import environment

environment.prepare("dev")
os.chdir(environment.ROOT)
environment.become("-P", "-m", "pytest", *sys.argv[1:])
