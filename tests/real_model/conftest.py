import os

collect_ignore_glob = [] if os.environ.get("REAL_MODEL_URL") else ["test_*.py"]
