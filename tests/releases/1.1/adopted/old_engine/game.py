print 'game'
