"""The kinds of plugin that have an example."""

from typing import NamedTuple


class Start(NamedTuple):
    registered_as: str
    command: str  # the arguments of a first `openbench run`


KINDS = {
    "detector": Start("method", "{},margin digits-lt --encoder pixels"),
    "strategy": Start("method", "{},random digits-lt --encoder pixels"),
    "stream-method": Start("method", "{},slc digits"),
    "encoder": Start("encoder", "margin digits-lt --encoder {}"),
    "oracle": Start("oracle", "margin digits-lt --encoder pixels --oracle {}"),
    "protocol": Start("protocol", "margin,random digits-lt --encoder pixels --protocol {}"),
    "benchmark": Start("benchmark", "margin,random {}"),
}
