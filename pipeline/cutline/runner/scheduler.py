"""Concurrent execution of tasks that each run SQL, in the order of their dependencies."""

from collections.abc import Callable, Collection, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter

from cutline.engines.protocol import Engine

type Task[T] = Callable[[Engine], T]


def run_tasks[K, T](
    engine: Engine, tasks: Mapping[K, Task[T]], dependencies: Mapping[K, Collection[K]] = frozendict()
) -> list[T]:
    """Return the result of each task. `tasks` are in topological order, and the first of them to fail raises."""
    if engine.max_sessions == 1:
        return [task(engine) for task in tasks.values()]

    def run_task(key: K) -> T:
        with engine.open_session() as session:
            return tasks[key](session)

    graph = TopologicalSorter({key: dependencies.get(key, ()) for key in tasks})
    graph.prepare()
    futures: dict[K, Future[T]] = {}
    running: dict[Future[T], K] = {}
    with ThreadPoolExecutor(engine.max_sessions) as executor:
        try:
            while (ready := graph.get_ready()) or running:
                for key in ready:
                    futures[key] = executor.submit(run_task, key)
                    running[futures[key]] = key
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    key = running.pop(future)
                    if not future.exception():
                        graph.done(key)
        except BaseException:  # such as Ctrl-C, which only this thread receives
            executor.shutdown(wait=False, cancel_futures=True)
            engine.interrupt_sessions()
            raise
    # A task that never started follows the failed one on which it depends.
    return [futures[key].result() for key in tasks]
