widest = widest > 16 ? 16 : widest
set logscale x 2
set xrange [1:widest]
set xtics 1, 2
if (widest <= 2) { set xtics (1, 1.2, 1.4, 1.6, 1.8, 2) }
set yrange [0:102]
set ytics 25
plot for [i = 1:series] $data index i - 1 with lines linestyle i
unset label

