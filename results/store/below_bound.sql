-- The cells of a sweep that cost less than a bound for the same problem, beyond rounding. A problem
-- is a function, a k, a target's text, the code, and each axis but the strategy and the budgets.
-- With two register files each is a problem, and the vector k is what spilled scalars leave.
WITH two_files AS MATERIALIZED (
    SELECT DISTINCT target_id FROM configurations g
    WHERE g.id IN (SELECT configuration_id FROM cells WHERE vector_regs IS NOT NULL)
), problems AS MATERIALIZED (
    SELECT g.id, s.strategy, dense_rank() OVER (
        ORDER BY g.target_id, g.code, s.schedule, s.remat, s.freq, s.value_numbering, s.wide,
        -- The search gives each total budget its own pair of functions.
        iif(s.schedule LIKE 'search%' AND g.target_id IN two_files, s.budget, NULL))
        AS problem
    FROM configurations g JOIN settings s ON s.id = g.setting_id
    WHERE NOT g.outside
), bounds AS MATERIALIZED (
    SELECT c.function_id, problem, 0 AS scalar, coalesce(c.vector_regs, c.regs) AS regs,
        max(c.lower_bound) AS bound, strategy
    FROM cells c CROSS JOIN problems q ON q.id = c.configuration_id
    WHERE c.lower_bound > 0
    GROUP BY 1, 2, 4
    UNION ALL
    SELECT c.function_id, problem, 1, c.scalar_regs, max(c.scalar_lower_bound), strategy
    FROM cells c CROSS JOIN problems q ON q.id = c.configuration_id
    WHERE c.scalar_lower_bound > 0
    GROUP BY 1, 2, 4
)
SELECT printf('%s: %s at %sk = %d costs %.10g, below the lower bound of %.10g from %s',
    p.name, q.strategy, iif(scalar, 'scalar ', ''), b.regs, iif(scalar, c.scalar_cost, c.cost), bound,
    b.strategy)
FROM sweep_inputs a
JOIN inputs i ON i.id = a.input_id
JOIN paths p ON p.id = a.path_id
CROSS JOIN cells c ON c.function_id = i.function_id
CROSS JOIN problems q ON q.id = c.configuration_id
CROSS JOIN bounds b ON (b.function_id, b.problem) = (c.function_id, q.problem)
    AND b.regs = iif(scalar, c.scalar_regs, coalesce(c.vector_regs, c.regs))
WHERE a.sweep_id = ?1 AND i.duplicate_of IS NULL AND EXISTS (SELECT 1 FROM bounds)
    AND +c.configuration_id IN (SELECT configuration_id FROM sweep_configurations WHERE sweep_id = ?1)
    AND iif(scalar, c.scalar_cost, c.cost) < bound - 1e-6 * (1 + bound)
