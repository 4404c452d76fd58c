-- A sentence for each sharded sweep in which some shard has no finished run.
WITH RECURSIVE shards(sweep_id, shard, shard_count, first_run) AS (
    SELECT sweep_id, 1, shard_count, min(id) FROM runs
    WHERE shard_count AND sweep_id = coalesce(?1, sweep_id)
    GROUP BY sweep_id
    UNION ALL
    SELECT sweep_id, shard + 1, shard_count, first_run FROM shards WHERE shard < shard_count
)
SELECT printf('The sweep of run %d is incomplete: %s %s %s missing or unfinished.', first_run,
    iif(count(*) = 1, 'shard', 'shards'), group_concat(shard || '/' || shard_count, ', '),
    iif(count(*) = 1, 'is', 'are'))
FROM shards
WHERE (sweep_id, shard) NOT IN (
    SELECT sweep_id, shard FROM runs WHERE finished IS NOT NULL AND shard IS NOT NULL)
GROUP BY sweep_id
