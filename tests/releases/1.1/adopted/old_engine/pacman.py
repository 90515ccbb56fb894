print 'pacman'
