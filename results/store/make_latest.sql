INSERT INTO latest(path_id, setting_id, input_id, configuration_id)
SELECT a.path_id, b.setting_id, a.input_id, b.configuration_id
FROM sweep_inputs a
JOIN inputs i ON i.id = a.input_id
JOIN paths p ON p.id = a.path_id
CROSS JOIN sweep_configurations b
WHERE a.sweep_id = ?1 AND b.sweep_id = ?1
    AND i.function_id IS NOT NULL AND i.duplicate_of IS NULL
    AND NOT EXISTS (
        SELECT 1 FROM latest l
        WHERE l.path_id = a.path_id AND l.setting_id = b.setting_id
            AND l.input_id = a.input_id AND l.configuration_id = b.configuration_id)
ORDER BY p.name, b.position
ON CONFLICT DO UPDATE SET input_id = excluded.input_id, configuration_id = excluded.configuration_id
