# Keeps a deployment's providers, issuers and tracing out of the smoke test.
services:
  gateway:
    env_file: !reset []
  planner:
    env_file: !reset []
  block-generator:
    env_file: !reset []
  coach-stream:
    env_file: !reset []
  quota:
    env_file: !reset []
