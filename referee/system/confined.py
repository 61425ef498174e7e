"""A child inside the sandbox, on a machine that has one. Ask `missing_tool` first."""

import sys

if sys.platform == "win32":
    from mexican_train.referee.system.windows import confined
else:
    from mexican_train.referee.system.posix import confined

ConfinedChild = confined.ConfinedChild
Confinement = confined.Confinement
SandboxFailed = confined.SandboxFailed
lower_limits = confined.lower_limits
missing_tool = confined.missing_tool
remedy_for_refusal = confined.remedy_for_refusal
return_to_owner = confined.return_to_owner
