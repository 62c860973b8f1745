"""The one error that is meant for a learner's eyes."""


class CourseError(Exception):
    """A failure whose message gives the cause and the next step, so it needs no traceback."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of the traceback."""
        return str(self).splitlines()
