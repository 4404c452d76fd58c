set xrange [0:length]
set yrange [0:1.12 * peak]
set ytics peak > 400 ? 10 ** floor(log10(peak)) / 2 : peak > 160 ? 64 : peak > 80 ? 32 : peak > 40 ? 16 : 8
set arrow from graph 0, first k to graph 1, first k nohead front dashtype 2 linecolor '#000000'
plot $guide with steps linecolor '#777777' linewidth 1, \
    $data index own - 1 with fillsteps linestyle own fillstyle transparent solid 0.3, \
    $data index own - 1 with steps linestyle own dashtype solid
unset label; unset arrow; unset object

