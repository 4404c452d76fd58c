-- Copies the database that is attached as `source`. Rows are matched by their content, and each
-- temporary table maps the source's ids to ours. What is already here is left as it is.

INSERT OR IGNORE INTO main.texts(hash, text) SELECT hash, text FROM source.texts ORDER BY id;
CREATE TEMP TABLE text_ids(old INTEGER PRIMARY KEY, new INT);
INSERT INTO text_ids SELECT o.id, n.id FROM source.texts o JOIN main.texts n USING (hash);

INSERT OR IGNORE INTO main.functions(identity, {facts @}, sidecar, sir_size, sir)
SELECT identity, {facts @}, sidecar, sir_size, sir FROM source.functions ORDER BY id;
CREATE TEMP TABLE function_ids(old INTEGER PRIMARY KEY, new INT);
INSERT INTO function_ids
SELECT o.id, n.id FROM source.functions o JOIN main.functions n USING (identity);

INSERT INTO main.imports(key, position, suffix, stage, entry, cause, message, function_id)
SELECT key, position, suffix, stage, entry, cause, message, f.new
FROM source.imports LEFT JOIN function_ids f ON f.old = function_id
WHERE key NOT IN (SELECT key FROM main.imports);

INSERT OR IGNORE INTO main.paths(name) SELECT name FROM source.paths ORDER BY id;
CREATE TEMP TABLE source_inputs AS
SELECT i.id AS old, n.id AS path_id, application, stage, cause, message, duplicate_of,
    f.new AS function_id
FROM source.inputs i
JOIN source.paths o ON o.id = i.path_id
JOIN main.paths n USING (name)
LEFT JOIN function_ids f ON f.old = i.function_id;
CREATE TEMP VIEW known_inputs AS
SELECT o.old, n.id AS new FROM source_inputs o JOIN main.inputs n ON n.path_id = o.path_id
    AND (n.application, n.stage, n.cause, n.message, n.duplicate_of, n.function_id)
    IS (o.application, o.stage, o.cause, o.message, o.duplicate_of, o.function_id);
INSERT INTO main.inputs
SELECT NULL, path_id, application, stage, cause, message, duplicate_of, function_id
FROM source_inputs WHERE old NOT IN (SELECT old FROM known_inputs);
CREATE TEMP TABLE input_ids(old INTEGER PRIMARY KEY, new INT);
INSERT INTO input_ids SELECT old, new FROM known_inputs;

INSERT OR IGNORE INTO main.settings({axes @}) SELECT {axes @} FROM source.settings ORDER BY id;
CREATE TEMP TABLE source_configurations AS
SELECT g.id AS old, n.id AS setting_id, t.new AS target_id, measurement, code, strategy_code, outside
FROM source.configurations g
JOIN source.settings o ON o.id = g.setting_id
JOIN main.settings n USING ({axes @})
JOIN text_ids t ON t.old = g.target_id;
INSERT OR IGNORE INTO main.configurations
SELECT NULL, setting_id, target_id, measurement, code, strategy_code, outside
FROM source_configurations ORDER BY old;
CREATE TEMP TABLE configuration_ids(old INTEGER PRIMARY KEY, new INT, setting_id INT);
INSERT INTO configuration_ids
SELECT old, id, setting_id FROM source_configurations
JOIN main.configurations USING (setting_id, target_id, measurement, code, strategy_code, outside);

INSERT OR IGNORE INTO main.sweeps(key) SELECT key FROM source.sweeps ORDER BY id;
CREATE TEMP TABLE sweep_ids(old INTEGER PRIMARY KEY, new INT);
INSERT INTO sweep_ids SELECT o.id, n.id FROM source.sweeps o JOIN main.sweeps n USING (key);

-- A sweep counts as changed where it gains a run, an input or a configuration.
CREATE TEMP TABLE renewed AS
SELECT DISTINCT s.new AS id FROM source.runs JOIN sweep_ids s ON s.old = sweep_id
WHERE key NOT IN (SELECT key FROM main.runs);
CREATE TEMP TABLE new_inputs AS
SELECT s.new AS sweep_id, n.path_id, n.id AS input_id
FROM source.sweep_inputs a
JOIN sweep_ids s ON s.old = a.sweep_id
JOIN input_ids i ON i.old = a.input_id
JOIN main.inputs n ON n.id = i.new
WHERE s.new IN renewed OR NOT EXISTS (
    SELECT 1 FROM main.sweep_inputs WHERE sweep_id = s.new AND path_id = n.path_id);
CREATE TEMP TABLE new_configurations AS
SELECT s.new AS sweep_id, g.setting_id, g.new AS configuration_id
FROM source.sweep_configurations a
JOIN sweep_ids s ON s.old = a.sweep_id
JOIN configuration_ids g ON g.old = a.configuration_id
WHERE s.new IN renewed OR NOT EXISTS (
    SELECT 1 FROM main.sweep_configurations WHERE sweep_id = s.new AND setting_id = g.setting_id)
ORDER BY position;
UPDATE main.sweeps SET merging = 1 WHERE id IN (
    SELECT id FROM renewed
    UNION SELECT sweep_id FROM new_inputs
    UNION SELECT sweep_id FROM new_configurations);
INSERT OR REPLACE INTO main.sweep_inputs SELECT * FROM new_inputs;
INSERT INTO main.sweep_configurations SELECT NULL, * FROM new_configurations WHERE true
ON CONFLICT DO UPDATE SET configuration_id = excluded.configuration_id;

INSERT INTO main.runs
SELECT NULL, key, s.new, shard, shard_count, started, finished, version, code, command, machine, tools
FROM source.runs r JOIN sweep_ids s ON s.old = sweep_id WHERE true ORDER BY r.id
ON CONFLICT DO UPDATE SET finished = excluded.finished WHERE finished IS NULL;
CREATE TEMP TABLE run_ids(old INTEGER PRIMARY KEY, new INT);
INSERT INTO run_ids SELECT o.id, n.id FROM source.runs o JOIN main.runs n USING (key);

-- Of two cells, a result beats a timeout or a crash, and otherwise the later run wins.
CREATE TEMP TABLE cell_ids(old INTEGER PRIMARY KEY, new INT);
INSERT INTO cell_ids
SELECT c.id, coalesce(n.id, c.id + (SELECT coalesce(max(id), 0) FROM main.cells))
FROM source.cells c
CROSS JOIN function_ids f ON f.old = c.function_id
CROSS JOIN configuration_ids g ON g.old = c.configuration_id
CROSS JOIN run_ids r ON r.old = c.run_id
LEFT JOIN main.cells n ON n.function_id = f.new AND n.configuration_id = g.new
WHERE n.id IS NULL OR (c.status NOT IN ('timeout', 'crash'), r.new)
    > (n.status NOT IN ('timeout', 'crash'), n.run_id);

INSERT OR REPLACE INTO main.cells
SELECT m.new, f.new, g.new, r.new, regs, status, message, time_limited, {metrics @},
    curve_length, t.new, scalar_curve_length, u.new
FROM cell_ids m
CROSS JOIN source.cells c ON c.id = m.old
CROSS JOIN function_ids f ON f.old = c.function_id
CROSS JOIN configuration_ids g ON g.old = c.configuration_id
CROSS JOIN run_ids r ON r.old = c.run_id
LEFT JOIN text_ids t ON t.old = c.loops_id
LEFT JOIN text_ids u ON u.old = c.scalar_loops_id;

DELETE FROM main.curve_parts WHERE id IN (
    SELECT p.id FROM cell_ids m
    CROSS JOIN main.curve_parts p ON p.id BETWEEN m.new << 20 AND (m.new << 20) + 1048575);
INSERT OR FAIL INTO main.curve_parts
SELECT (m.new << 20) + (p.id & 1048575), points, t.new, after
FROM cell_ids m
CROSS JOIN source.curve_parts p ON p.id BETWEEN m.old << 20 AND (m.old << 20) + 1048575
CROSS JOIN text_ids t ON t.old = p.before_id;

-- Likewise, a driver's figures beat a failure, and otherwise the later run wins.
INSERT OR REPLACE INTO main.driver_reports
SELECT f.new, d.target, r.new, d.key, d.driver, d.statistics, d.message,
    d.vector_demand, d.scalar_demand, d.vector_spills, d.scalar_spills, d.waves, d.cycles
FROM source.driver_reports d
CROSS JOIN function_ids f ON f.old = d.function_id
CROSS JOIN run_ids r ON r.old = d.run_id
LEFT JOIN main.driver_reports n ON n.function_id = f.new AND n.target = d.target
WHERE n.run_id IS NULL OR (d.statistics NOT NULL, r.new) > (n.statistics NOT NULL, n.run_id);

DROP VIEW known_inputs;
DROP TABLE text_ids; DROP TABLE function_ids; DROP TABLE source_inputs; DROP TABLE input_ids;
DROP TABLE source_configurations; DROP TABLE configuration_ids; DROP TABLE sweep_ids;
DROP TABLE renewed; DROP TABLE new_inputs; DROP TABLE new_configurations; DROP TABLE run_ids;
DROP TABLE cell_ids;
