STUDENT_CODE_DEFAULT = "multiAgents.py"
PROJECT_TEST_CLASSES = "checks.py"
