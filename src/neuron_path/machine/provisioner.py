"""Starts the "Neuron Path: training" kernel on whichever stack this machine has.

Jupyter, nbval and Jupyter Book all call `pre_launch` before their start-up clocks begin to run, so
a first install may take as long as it needs.
"""

import asyncio
from typing import Any

from jupyter_client.provisioning.local_provisioner import LocalProvisioner

from neuron_path.errors import CourseError
from neuron_path.machine import kernel, overlay, stacks, survey, variables


class TrainingProvisioner(LocalProvisioner):
    async def pre_launch(self, **kwargs: Any) -> dict[str, Any]:
        python, changes = await asyncio.to_thread(_prepare)
        launch = await super().pre_launch(**kwargs)
        launch["cmd"] = [python, *launch["cmd"][1:]]
        launch["env"] = variables.for_kernel(launch["env"], changes)
        return launch


def _prepare() -> tuple[str, variables.Changes]:
    stack = survey.look().training
    try:
        python = overlay.over(stacks.ready(stack)).python
    except CourseError as error:
        # A kernel that fails to start shows a traceback in a dialog. One without torch can show
        # the message in the lesson's first cell.
        return variables.course_python(), {kernel.FAILURE: str(error)}
    return str(python), {**stacks.training_variables(stack), kernel.BACKEND: stack.backend}
