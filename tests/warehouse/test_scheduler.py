from threading import Barrier, Event

import duckdb
import pytest

from cutline.engines.duckdb import DuckDBEngine
from cutline.runner.scheduler import run_tasks


@pytest.fixture
def engine():
    with duckdb.connect() as connection:
        yield DuckDBEngine(connection, max_sessions=2)


def test_independent_tasks_overlap_and_a_dependent_one_reads_their_tables(engine):
    barrier = Barrier(2, timeout=30)

    def create_table(session, name, value):
        barrier.wait()
        session.create_relation(name, f"select {value} as x")

    tasks = {
        "a": lambda session: create_table(session, "a", 1),
        "b": lambda session: create_table(session, "b", 2),
        "sum": lambda session: session.fetch_rows("select a.x + b.x as total from a, b"),
    }
    assert run_tasks(engine, tasks, {"sum": ["a", "b"]})[-1] == [{"total": 3}]


def test_the_first_task_in_order_raises_although_a_later_one_fails_sooner(engine):
    has_later_failed, started = Event(), []

    def fail_first(session):
        has_later_failed.wait(30)
        raise ValueError("first")

    def fail_later(session):
        has_later_failed.set()
        raise ValueError("later")

    with pytest.raises(ValueError, match="first"):
        run_tasks(engine, {"first": fail_first, "child": started.append, "later": fail_later}, {"child": ["first"]})
    assert not started
