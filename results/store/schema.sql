-- Format 1. A list in braces stands for one copy of its pattern for each column of that list in
-- results/columns.h, with the column's name in place of the at sign.

-- Texts that many rows share: targets, loop extents, and curves before spilling.
CREATE TABLE texts(id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, text TEXT NOT NULL);

CREATE TABLE functions(
    id INTEGER PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE,
    {facts @ INT},
    sidecar TEXT,
    sir_size INT NOT NULL,
    sir BLOB NOT NULL -- zlib
);

CREATE TABLE imports(
    key TEXT NOT NULL,
    position INT NOT NULL,
    suffix TEXT, stage TEXT, entry TEXT, cause TEXT, message TEXT,
    function_id INT REFERENCES functions,
    PRIMARY KEY(key, position)
);

-- Each name that a shader has had, and what it stood for in the latest run that read it.
CREATE TABLE paths(id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, input_id INT);

CREATE TABLE inputs(
    id INTEGER PRIMARY KEY,
    path_id INT NOT NULL REFERENCES paths,
    application TEXT, stage TEXT, cause TEXT, message TEXT, duplicate_of TEXT,
    function_id INT REFERENCES functions
);

CREATE INDEX inputs_by_path ON inputs(path_id);

-- A setting is a point on the axes. A configuration adds all else that decides a cell.
CREATE TABLE settings(id INTEGER PRIMARY KEY, {axes @ TEXT NOT NULL}, UNIQUE({axes @}));

CREATE TABLE configurations(
    id INTEGER PRIMARY KEY,
    setting_id INT NOT NULL REFERENCES settings,
    target_id INT NOT NULL REFERENCES texts,
    measurement TEXT NOT NULL,
    code TEXT NOT NULL,
    strategy_code TEXT NOT NULL,
    outside INT NOT NULL,
    UNIQUE(setting_id, target_id, measurement, code, strategy_code, outside)
);

-- A sweep asks for each of its inputs under each of its configurations. Its shards are runs.
CREATE TABLE sweeps(
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    merging INT NOT NULL DEFAULT 0 -- copied by a merge, and not yet in `latest`
);

CREATE TABLE sweep_inputs(
    sweep_id INT REFERENCES sweeps,
    path_id INT REFERENCES paths,
    input_id INT NOT NULL REFERENCES inputs,
    PRIMARY KEY(sweep_id, path_id)
) WITHOUT ROWID;

CREATE TABLE sweep_configurations(
    position INTEGER PRIMARY KEY,
    sweep_id INT NOT NULL REFERENCES sweeps,
    setting_id INT NOT NULL REFERENCES settings,
    configuration_id INT NOT NULL REFERENCES configurations,
    UNIQUE(sweep_id, setting_id)
);

CREATE TABLE runs(
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    sweep_id INT NOT NULL REFERENCES sweeps,
    shard INT, shard_count INT,
    started TEXT NOT NULL, finished TEXT,
    version TEXT, code TEXT, command TEXT, machine TEXT, tools TEXT
);

CREATE TABLE cells(
    id INTEGER PRIMARY KEY,
    function_id INT NOT NULL REFERENCES functions,
    configuration_id INT NOT NULL REFERENCES configurations,
    run_id INT NOT NULL REFERENCES runs,
    regs INT NOT NULL,
    status TEXT NOT NULL,
    message TEXT,
    time_limited INT NOT NULL,
    {metrics @ #},
    curve_length INT,
    loops_id INT REFERENCES texts,
    scalar_curve_length INT,
    scalar_loops_id INT REFERENCES texts,
    UNIQUE(function_id, configuration_id)
);

-- Up to 256 points of a cell's curve, as decimal numbers of equal width. The id is the cell's
-- times 2^20 plus the part's number, which for a scalar curve starts at 2^19. `after` is NULL where
-- it equals the curve before.
CREATE TABLE curve_parts(
    id INTEGER PRIMARY KEY,
    points INT NOT NULL,
    before_id INT NOT NULL REFERENCES texts,
    after TEXT
);

CREATE TABLE offsets(n INTEGER PRIMARY KEY);
WITH RECURSIVE counted(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counted WHERE n < 255)
INSERT INTO offsets SELECT n FROM counted;

-- For each shader and setting, what the latest run that asked for it meant.
CREATE TABLE latest(
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path_id INT NOT NULL REFERENCES paths,
    setting_id INT NOT NULL REFERENCES settings,
    input_id INT NOT NULL REFERENCES inputs,
    configuration_id INT NOT NULL REFERENCES configurations,
    UNIQUE(path_id, setting_id)
);

-- What a driver made of a function, for the hardware of a target. `statistics` is a JSON object.
CREATE TABLE driver_reports(
    function_id INT NOT NULL REFERENCES functions,
    target TEXT NOT NULL,
    run_id INT NOT NULL REFERENCES runs,
    key TEXT, driver TEXT NOT NULL, statistics TEXT, message TEXT,
    vector_demand INT, scalar_demand INT, vector_spills INT, scalar_spills INT,
    waves INT, cycles REAL,
    PRIMARY KEY(function_id, target)
);

CREATE VIEW radv AS
SELECT p.name AS shader, i.application, target, driver,
    CASE WHEN statistics IS NULL THEN 'failed' ELSE 'ok' END AS status, r.message,
    vector_demand, scalar_demand, vector_spills, scalar_spills, waves, cycles, statistics
FROM paths p
JOIN inputs i ON i.id = p.input_id
JOIN driver_reports r ON r.function_id = i.function_id;

CREATE VIEW results AS
SELECT l.id AS id, p.name AS shader, i.application, i.stage, f.instructions, {axes s.@},
    c.regs, c.status, c.message, {metrics c.@},
    c.time_limited, g.outside AS outside_checker, g.code, g.strategy_code
FROM latest l
JOIN paths p ON p.id = l.path_id
JOIN settings s ON s.id = l.setting_id
JOIN inputs i ON i.id = l.input_id
JOIN configurations g ON g.id = l.configuration_id
JOIN functions f ON f.id = i.function_id
JOIN cells c ON c.function_id = i.function_id AND c.configuration_id = l.configuration_id;

CREATE VIEW curve_points AS
SELECT l.id AS result_id, p.id >> 19 & 1 AS scalar, (p.id & 524287) * 256 + n AS point,
    CAST(substr(b.text, 1 + n * length(b.text) / points, length(b.text) / points) AS INT)
        AS before,
    CAST(substr(coalesce(p.after, b.text), 1 + n * length(coalesce(p.after, b.text)) / points,
        length(coalesce(p.after, b.text)) / points) AS INT) AS after
FROM latest l
JOIN inputs i ON i.id = l.input_id
JOIN cells c ON c.function_id = i.function_id AND c.configuration_id = l.configuration_id
CROSS JOIN curve_parts p ON p.id BETWEEN c.id << 20 AND (c.id << 20) + 1048575
CROSS JOIN texts b ON b.id = p.before_id
CROSS JOIN offsets ON n < points;

CREATE VIEW pressure_curves AS
SELECT result_id, point, before, after FROM curve_points WHERE NOT scalar;

CREATE VIEW scalar_pressure_curves AS
SELECT result_id, point, before, after FROM curve_points WHERE scalar;

CREATE VIEW shaders AS
SELECT p.name AS shader, i.application, i.stage,
    CASE WHEN i.function_id IS NULL THEN 'failed' ELSE 'ok' END AS status,
    i.message, i.cause, i.duplicate_of, {facts f.@}, i.function_id
FROM paths p
JOIN inputs i ON i.id = p.input_id
LEFT JOIN functions f ON f.id = i.function_id;
