"""Input validation, array handling and formatting that the whole package shares."""
