stats $data using 1:2 nooutput
room = STATS_max_x > STATS_min_x ? 0.04 * (STATS_max_x - STATS_min_x) : 1
set xrange [STATS_min_x - room:STATS_max_x + room]
if (ratios) {
{{ratio_axis}} } else { if (STATS_min_y > 0 && STATS_max_y > 30 * STATS_min_y) {
    set logscale y
} else {
    set yrange [0:(STATS_max_y > 0 ? 1.08 * STATS_max_y : 1)]
} }
plot for [i = 1:series] $data index i - 1 with linespoints linestyle i
unset label

