"""What a notebook calls: `lesson = begin("06")`. Each lesson's exercises and quiz live here."""

from neuron_path.lessons.lesson import Lesson, begin
from neuron_path.teaching.course_map import CourseMap

__all__ = ["CourseMap", "Lesson", "begin"]
