"""Checks, quizzes, progress, figures and the learner's workspace."""
