set xrange [-0.6:applications - 0.4]
{{ratio_axis}}set xtics rotate by 35 right scale 0 offset 0.5, 0.2 font ',9'
width = 0.8 / series
plot for [i = 1:series] $data index i - 1 \
        using (x = $1 + (i - 1) * width - 0.4):2:(x):(x + width):(1):2 with boxxyerror linestyle i, \
    1 linecolor '#333333' linewidth 0.6
unset label

