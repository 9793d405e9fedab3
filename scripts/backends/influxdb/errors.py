"""Gives DataFusion's failures the gRPC status and the wording that InfluxDB gives them."""

import re

from pyarrow import flight

MESSAGE_BYTES = 2000
_TEXT = r'"((?:[^"\\]|\\.)*)"'
# The Python binding reports an error in Rust's debug notation; a server reports its display form.
_CALLER_FAULTS = [
    (rf"\bFieldNotFound {{.*? name: {_TEXT}", "Schema error: No field named {}."),
    (r"\bSchemaError\((.*)\)", "Schema error: {}"),
    (rf"\bPlan\({_TEXT}", "Error during planning: {}"),
    (r"\bSQL\((.*), None\)", "SQL error: {}"),
    (rf"\bNotImplemented\({_TEXT}", "This feature is not implemented: {}"),
    (r"\bDivideByZero()", "Arrow error: Divide by zero error"),
    (rf"\bCastError\({_TEXT}", "Arrow error: Cast error: {}"),
    (rf"\bParseError\({_TEXT}", "Arrow error: Parser error: {}"),
    (r"\bArrowError\((.*), None\)", "Arrow error: {}"),
    (rf"\bExecution\({_TEXT}", "Execution error: {}"),
]


class InvalidArgument(ValueError):
    """pyarrow sends a ValueError as INVALID_ARGUMENT."""


def status_of(error):
    if isinstance(error, (flight.FlightError, InvalidArgument)):
        return error
    for pattern, wording in _CALLER_FAULTS:
        if match := re.search(pattern, str(error), re.DOTALL):
            return InvalidArgument(_cut(wording.format(re.sub(r'\\(["\\])', r"\1", match[1]))))
    return flight.FlightInternalError(_cut(str(error)))


def _cut(message):
    return message.encode()[:MESSAGE_BYTES].decode(errors="ignore")
