"""The course directory, and the commands that work on it."""


class CourseError(ValueError):
    """A command cannot continue. The message gives the cause and the remedy."""
