set margins {{margins}}
set title {{title}} offset 0, -0.7
set xlabel {{x_label}} offset 0, 0.4
set ylabel {{y_label}} offset 0.5, 0
unset logscale
set autoscale
set xtics autofreq font ',10' offset 0, 0.2
set ytics autofreq font ',10' offset 0.3, 0
set format xy '%g'
set grid ytics linetype 1 linecolor '#e4e4e4' linewidth 0.6
