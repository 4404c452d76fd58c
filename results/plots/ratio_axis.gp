stats [*:*][*:*] $data using 2 nooutput
least = STATS_min < 1 ? STATS_min : 1
most = STATS_max > 1.1 ? STATS_max : 1.1
set logscale y
margin = (most / least) ** 0.05
set yrange [least / margin:most * margin]
if (most / least <= 1.6) {
    set ytics (0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6)
} else { if (most / least <= 3) {
    set ytics (0.4, 0.5, 0.6, 0.8, 1, 1.25, 1.5, 2, 2.5, 3)
} else { if (most / least <= 8) {
    set ytics (0.125, 0.18, 0.25, 0.35, 0.5, 0.7, 1, 1.5, 2, 3, 4, 6, 8)
} else {
    set logscale y 2
    set ytics 2 ** ceil(log(most / least) / log(2) / 6)
} } }
