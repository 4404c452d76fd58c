set xrange [-0.6:applications - 0.4]
stats [*:*][*:*] $data using 2 nooutput
set logscale y 2
set yrange [2.0 ** floor(log(STATS_min) / log(2) - 0.1):1.1 * STATS_max]
set ytics 2 ** ceil(log(4 * STATS_max / STATS_min) / log(2) / 7)
set xtics rotate by 35 right scale 0 offset 0.5, 0.2 font ',9'
set boxwidth 0.8 / series
plot for [i = 1:series] $data index i - 1 \
        using ($1 + 0.8 * (i - 0.5) / series - 0.4):2 with boxes linestyle i, \
    1 linecolor '#333333' linewidth 0.6 dashtype 2
unset label

