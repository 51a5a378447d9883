"""Bringing the header of an older file up to the present format. Its arrays stay as they are.

Each migration spells out both of its formats, and imports no class that may change later.
"""

from typing import Any

from ivc_tools.errors import IvcError

Node = dict[str, Any]


def _node(kind: str, **fields: Any) -> Node:
    return {"kind": kind, "fields": fields}


def _from_format_1(kind: str, fields: Node) -> None:
    """Format 2 gives a voice one part a method, and a mapping the name of its method."""
    if kind == "Voice":
        latent, envelopes = fields.pop("latent"), fields.pop("timbre")["fields"]
        fields["parts"] = _node(
            "dict",
            refined=_node("EnvelopesInOrder", **envelopes, latent=latent),
            ivector=_node("SpeakerLatent", latent=latent),
            vtln=_node("Ltas", spectrum=fields.pop("spectrum")),
        )
    elif kind == "Mapping":
        methods = {"Refinement": "refined", "IvectorShift": "ivector", "Warp": "vtln"}
        fields["method"] = methods[fields["transform"]["kind"]]
        transform = dict(fields["transform"]["fields"])
        fields["model_id"] = transform.pop("model_id", "")
        if fields["method"] == "refined":
            for old, new, new_kind in (
                ("first_spread", "first_transport", "TransportMap"),
                ("last_spread", "last_transport", "TransportMap"),
                ("expectation", "adapted_means", "AdaptedMeans"),
            ):
                transform[new] = _node(new_kind, **transform.pop(old)["fields"])
            transform["learnt_weight"] = transform.pop("trust")
            fields["transform"]["kind"] = "EnvelopeMap"
        fields["transform"]["fields"] = transform


_MIGRATIONS = {1: _from_format_1}

VERSION = max(_MIGRATIONS) + 1


def migrate(header: Node) -> None:
    if header["version"] > VERSION:
        raise IvcError(f"has format {header['version']}, newer than {VERSION}; upgrade ivc-tools")
    header["fields"] = dict(header["fields"])
    for version in range(header["version"], VERSION):
        _MIGRATIONS[version](header["kind"], header["fields"])
