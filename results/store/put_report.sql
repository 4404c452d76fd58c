-- Inverse Throughput is the cycles for 64 threads, so it grows where a workgroup leaves lanes idle.
-- Ours are the cycles of one wave, which holds ?8 / ?9 threads on average.
INSERT OR REPLACE INTO driver_reports VALUES(
    ?1, ?2, ?3, ?4, ?5, ?6, ?7,
    json_extract(?6, '$."Pre-Sched VGPRs"'),
    json_extract(?6, '$."Pre-Sched SGPRs"'),
    json_extract(?6, '$."Subgroups per SIMD"'),
    json_extract(?6, '$."Inverse Throughput"') * ?8 / (64.0 * ?9))
