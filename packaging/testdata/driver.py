"""Runs one task through the tool-info module, in BenchExec's steps, and prints the result.

    driver.py TOOL_FOLDER PROGRAM PROPERTY DATA_MODEL CPU_SECONDS

Debian has no package of BenchExec, so the names that the module imports are defined here.
"""

import resource
import subprocess
import sys
from types import SimpleNamespace as Fields

folder, program, property_file, data_model, seconds = sys.argv[1:]

result = Fields(RESULT_DONE="done", RESULT_UNKNOWN="unknown", RESULT_ERROR="ERROR")
sys.modules["benchexec"] = Fields(result=result)
sys.modules["benchexec.tools.template"] = Fields(
    BaseTool2=object, UnsupportedFeatureException=ValueError
)
sys.dont_write_bytecode = True
sys.path.insert(0, folder)


def find_executable(name: str, subdir: str) -> str:
    return f"{folder}/{subdir}/{name}"


tool = __import__("fizz").Tool()
task = Fields(
    input_files=[program], property_file=property_file, options={"data_model": data_model}
)
limits = Fields(cputime=int(seconds), walltime=600, memory=15 * 10**9)
command = tool.cmdline(tool.executable(Fields(find_executable=find_executable)), [], task, limits)
run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
status = tool.determine_result(Fields(output=run.stdout.splitlines(), was_terminated=False))

usage = resource.getrusage(resource.RUSAGE_CHILDREN)
if usage.ru_utime + usage.ru_stime > limits.cputime:
    status = "TIMEOUT"
elif run.returncode and status == result.RESULT_DONE:
    status = f"ERROR ({run.returncode})"
print(status)
