-- ?8 is a workgroup's threads, ?9 a wave's lanes and ?10 the fewest lanes of the device.
INSERT OR REPLACE INTO driver_reports VALUES(
    ?1, ?2, ?3, ?4, ?5, ?6, ?7,
    json_extract(?6, '$."Pre-Sched VGPRs"'),
    json_extract(?6, '$."Pre-Sched SGPRs"'),
    json_extract(?6, '$."Spilled VGPRs"'),
    json_extract(?6, '$."Spilled SGPRs"'),
    -- On RDNA it counts a wave of 64 lanes as two.
    json_extract(?6, '$."Subgroups per SIMD"') * ?10 / ?9,
    -- It gives the cycles for 64 threads, which grow where a workgroup leaves lanes idle. These are
    -- the cycles of one of the workgroup's waves.
    json_extract(?6, '$."Inverse Throughput"') * ?8 / (64.0 * ((?8 + ?9 - 1) / ?9)))
