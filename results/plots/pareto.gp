stats $data using 1:2 nooutput
set logscale xy
set xrange [10.0 ** floor(log10(STATS_min_x / 1.1)):10.0 ** ceil(log10(1.1 * STATS_max_x))]
set xtics 10 ** ceil(log10(100 * STATS_max_x / STATS_min_x) / 4)
set yrange [0.95:(STATS_max_y > 1.8 ? 1.15 * STATS_max_y : 2.05)]
if (STATS_max_y < 12) { set ytics (1, 1.25, 1.5, 2, 3, 4, 6, 8, 12) }
plot $guide with steps linecolor '#999999' dashtype 2, \
    for [i = 1:series] $data index i - 1 with points linestyle i pointsize 1.1
unset label

