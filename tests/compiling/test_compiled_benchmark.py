"""Generated code makes the same callbacks as its hand-written rival."""

from benchmarks import compiled


def test_every_workload_ends_with_equal_checksums(needs, tmp_path):
    commands = {}
    for target in ("c", "csharp", "js"):
        needs(target)
        commands |= compiled.build(target, tmp_path)
    for workload in compiled.WORKLOADS:
        results = compiled.race(workload, commands, tmp_path, agents=20, ticks=100, rounds=1)
        (checksum,) = {result.checksum for result in results.values()}
        assert checksum
