stats $data using 1:2 nooutput
set logscale x
set xrange [10.0 ** floor(log10(STATS_min_x / 1.1)):10.0 ** ceil(log10(1.1 * STATS_max_x))]
set xtics 10 ** ceil(log10(100 * STATS_max_x / STATS_min_x) / 6)
{{ratio_axis}}plot $guide with fsteps linecolor '#999999' dashtype 2, \
    for [i = 1:series] $data index i - 1 with points linestyle i pointsize 1.1
unset label

