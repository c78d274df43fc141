# Chinese Power Line Insulator Dataset (Tao et al., 2018): 848 photos. Its authors state no licence and ask for a citation.
# Fetch it into the folder that you run from; it is read as published:
#   git clone https://github.com/InsulatorData/InsulatorDataSet datasets/InsulatorDataSet
# A copy elsewhere needs no YAML: give its folder to --data. --split chooses unseen (the default), random or paper-b.
path: datasets/InsulatorDataSet
download: git clone https://github.com/InsulatorData/InsulatorDataSet datasets/InsulatorDataSet  # shown, never run
