set logscale xy base
set xrange [least:greatest]
set yrange [least:greatest]
set xtics 1, base
set ytics 1, base
set grid xtics
set style line 1 linecolor '#e69f00' pointtype 2 pointsize 0.6 linewidth 1
set style line 2 linecolor '#0072b2' pointtype 6 pointsize 0.6 linewidth 1
plot $guide with lines linecolor '#777777' dashtype 2, \
    for [i = 1:series] $data index i - 1 with points linestyle i
unset label

