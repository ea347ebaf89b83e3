"""Run by the fork server, so that the suite's coverage includes the workers'."""

import contextlib
import os
import sys


def start(engine, data_file, site_packages):
    sys.path.append(site_packages)
    import coverage

    sys.path.pop()

    def begin():
        if inherited := coverage.Coverage.current():
            inherited.stop()
        options = {"data_suffix": True, "branch": True, "include": f"{engine}/worker/*"}
        coverage.Coverage(data_file, config_file=False, **options).start()

    begin()
    os.register_at_fork(after_in_child=begin)
    from worker import channel, fork_server

    def saving_first(function):
        def saved(*arguments):
            with contextlib.suppress(coverage.CoverageException, OSError):  # a guarded one cannot
                coverage.Coverage.current().save()
            return function(*arguments)

        return saved

    # Neither process exits in the usual way: a worker is killed after some reply.
    channel.Channel.send = saving_first(channel.Channel.send)
    fork_server._receive = saving_first(fork_server._receive)
