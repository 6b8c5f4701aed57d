"""These tests need the extra test-warehouses, whose SQLAlchemy is older than the other tests'. They use no network."""

import os
import socket
from importlib.util import find_spec

import pytest

NAMES = ["snowflake", "bigquery", "redshift", "mssql", "oracle", "databricks"]


@pytest.fixture(autouse=True)
def stand_ins(monkeypatch):
    def refuse(*arguments, **options):
        pytest.fail(f"A test reached for the network: {arguments}")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    if not find_spec("fakesnow"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("the extra test-warehouses is not installed")
    from stand_ins import WAREHOUSES

    return WAREHOUSES


@pytest.fixture(params=NAMES)
def warehouse(request, stand_ins):
    """An empty stand-in for each warehouse in turn."""
    stand_in = stand_ins[request.param]()
    yield stand_in
    stand_in.remove()
    assert stand_in.refused == []  # the product may have gone on after a refusal
