set logscale xy
set xrange [1:greatest]
set yrange [1:greatest]
decades = 10.0 ** ceil(log10(greatest) / 4)
set xtics 1, decades
set ytics 1, decades
set grid xtics
plot $guide with lines linecolor '#777777' dashtype 2, \
    $data with points linestyle 1 pointtype 6 pointsize 0.6 linewidth 1
unset label

