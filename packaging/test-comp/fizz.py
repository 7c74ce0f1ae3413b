# SPDX-FileCopyrightText: 2026 The fizz authors
#
# SPDX-License-Identifier: MIT

from __future__ import annotations

from benchexec import result
from benchexec.tools.template import BaseTool2, UnsupportedFeatureException

DATA_MODELS: dict[str, list[str]] = {"ILP32": ["--m32"], "LP64": []}

# Of the wall time, this share and these seconds are left for the build and the end.
WALL_SHARE: float = 0.03
WALL_SECONDS: int = 2


class Tool(BaseTool2):
    """Tool info for fizz, a test generator and fuzzer for C."""

    REQUIRED_PATHS: list[str] = ["bin/fizz", "lib/fizz"]

    def name(self) -> str:
        return "fizz"

    def executable(self, tool_locator: BaseTool2.ToolLocator) -> str:
        return tool_locator.find_executable("fizz", subdir="bin")

    def program_files(self, executable: str) -> list[str]:
        return self._program_files_from_executable(
            executable, self.REQUIRED_PATHS, parent_dir=True
        )

    def version(self, executable: str) -> str:
        return self._version_from_tool(executable, line_prefix="fizz version")

    def cmdline(
        self,
        executable: str,
        options: list[str],
        task: BaseTool2.Task,
        rlimits: BaseTool2.ResourceLimits,
    ) -> list[str]:
        if not task.property_file:
            raise UnsupportedFeatureException("fizz needs a property file")
        data_model = (task.options or {}).get("data_model", "LP64")
        if data_model not in DATA_MODELS:
            raise UnsupportedFeatureException(f"Unsupported data_model '{data_model}'")

        flags = ["--property", task.property_file, *DATA_MODELS[data_model]]
        if rlimits.cputime:
            flags += ["--cpu-time", str(rlimits.cputime)]
        if rlimits.walltime:
            seconds = int(rlimits.walltime * (1 - WALL_SHARE)) - WALL_SECONDS
            flags += ["--time", str(max(seconds, 1))]
        if rlimits.memory:
            # The rest is for the compiler and the program under test.
            flags += ["--max-memory", str(rlimits.memory // 2)]
        # The benchmark's options come last, and so override these.
        return [executable, "test-comp", *task.input_files, *flags, *options]

    def determine_result(self, run: BaseTool2.Run) -> str:
        last = run.output[-1] if run.output else ""
        if last == "Result: DONE":
            return result.RESULT_DONE
        if last.startswith("Result: ERROR"):
            return last.removeprefix("Result: ")
        if last == "Result: UNKNOWN" or run.was_terminated:
            return result.RESULT_UNKNOWN
        return result.RESULT_ERROR
